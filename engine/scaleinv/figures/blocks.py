"""Splitting a table that is too wide for its page."""

from scaleinv.figures.description import Table


def column_blocks(table: Table, widths: list[float], room: float) -> list[list[int]]:
    """As few as will do, as even as may be, each with the key columns. A margin stays beside its value."""
    keys, runs = list(range(table.key_columns)), list[list[int]]()
    for column in range(len(keys), len(widths)):
        if runs and table.columns[column] == "±" and sum(widths[c] for c in (*keys, *runs[-1], column)) <= room:
            runs[-1].append(column)
        else:
            runs.append([column])

    def packed(limit: float) -> list[list[int]]:
        blocks = [list(keys)]
        for run in runs:
            if blocks[-1] != keys and sum(widths[c] for c in (*blocks[-1], *run)) > limit:
                blocks.append(list(keys))
            blocks[-1] += run
        return blocks

    return min((packed(room * share / 20) for share in range(10, 21)), key=len)
