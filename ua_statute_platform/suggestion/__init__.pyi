from .fitting import write_models as write_models
from .similar_fitting import fit_similar as fit_similar
