"""Checks of any hooks. `examine` reads them and runs nothing; `rehearsal` runs them; `fixes` corrects them.

`sketch` reads a hook's code into steps, and each module of `checks` judges one family of faults.
"""
