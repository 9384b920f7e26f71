"""Small Spark programs that cross a capture, a carrier, a place and a shape. `generate_cases.py` runs them."""
