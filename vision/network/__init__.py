"""The architecture, written once as torch modules.

Shapes: B batch, T new tokens, S cached and new tokens, d width, H heads, E experts, f expert width.
"""
