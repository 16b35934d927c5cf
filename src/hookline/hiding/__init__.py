"""Hiding secrets in a call's output, and in the rules' output, before the model reads it.

The guard stops a call that plainly prints a secret. It cannot see inside a script, so this looks at what was printed.

`sources` gathers the secret values that hookline can know, `output` finds them and the unmistakable tokens in a text,
and `markers` words what stands in their place. The values stay in memory: a marker and a message have only names.
"""

from hookline.hiding.hook import answer, hidden, in_results

__all__ = ["answer", "hidden", "in_results"]
