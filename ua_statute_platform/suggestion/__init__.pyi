from .fitting import write_models as write_models
from .quality import write_quality as write_quality
from .similar_fitting import write_similar as write_similar
from .statute_fitting import write_statute_index as write_statute_index
