"""Images with chosen statistics, for experiments. It needs no set, and so has no panel."""
