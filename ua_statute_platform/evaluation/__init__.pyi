from .text_yearly import write_text_metrics as write_text_metrics
from .yearly import write_metrics as write_metrics
