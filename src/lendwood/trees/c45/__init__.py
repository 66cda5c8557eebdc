"""C4.5 as WEKA 3.6.14's J48 computes it, for two classes. Risky plays WEKA's first class."""
