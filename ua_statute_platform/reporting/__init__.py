"""Results for people: status, exports, MLflow and the HTML report."""
