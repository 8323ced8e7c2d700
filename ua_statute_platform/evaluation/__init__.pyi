from .text_yearly import evaluate_texts as evaluate_texts
from .yearly import evaluate_year as evaluate_year
