from .comparison import NothingToCompareError as NothingToCompareError
from .comparison import compare_years as compare_years
from .embedding import embed_year as embed_year
