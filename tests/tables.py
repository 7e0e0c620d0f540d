"""A small table dataset, and users' own files about it."""

ROWS = 16


def pulses(workspace, folder):
    """Rows 0 to 7 are at 100 MHz or just above, and the rest at 1090 MHz."""
    lines = [f"{100 + 990 * (row > 7) + row / 100},{row % 5 / 8},S{row % 2}" for row in range(ROWS)]
    path = written(folder, "freq_mhz,width,site\n" + "\n".join(lines), "pulses.csv")
    return workspace.run("pulses", path, clusters="grid")


def written(folder, text, name="user.csv"):
    (folder / name).write_bytes(text.encode())
    return folder / name
