from .roll_ups import write_controls as write_controls
from .roll_ups import write_fixed_metrics as write_fixed_metrics
from .roll_ups import write_staleness as write_staleness
from .roll_ups import write_text_trends as write_text_trends
from .roll_ups import write_trends as write_trends
from .year_flags import flag_rows as flag_rows
