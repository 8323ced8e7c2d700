from .curves import yearly_runs as yearly_runs
from .housing_tracking import housing_runs as housing_runs
from .report_files import write_report as write_report
from .tracking import log_runs as log_runs
