"""Time the species reader on other layouts and formats than the plain CSV file of functions.py."""

import tempfile
from functools import partial
from pathlib import Path

import pandas as pd
from harness import measure_r_seconds, measure_seconds, print_header, print_row

import ordilab as ol


def time_readers(directory: Path) -> None:
    print_header("Reading files")
    path, workbook_path = directory / "table.csv", directory / "table.xlsx"
    time_species = partial(measure_seconds, partial(ol.read_species, path), 3)
    for site_count, species_count in ((160, 170), (1600, 170), (60, 20_000)):
        species, _ = ol.datasets.simulate_gradients(site_count, species_count, seed=3)
        size = f"{site_count:,} × {species_count:,}"
        (species * 0.37).round(2).to_csv(path, sep=";", decimal=",")
        peers = {"read.csv2": measure_r_seconds(f'read.csv2("{path}", row.names = 1)', repeats=3)}
        print_row(f"read_species, decimal commas, {size}", time_species(), peers)
        if species_count > 1000:
            continue

        records = species.rename_axis(index="site", columns="species").stack().rename("count")
        records[records > 0].to_csv(path)
        peers = {"read.csv + xtabs": measure_r_seconds(f'xtabs(count ~ site + species, read.csv("{path}"))')}
        print_row(f"read_species, records, {size}", time_species(), peers)

        species.to_excel(workbook_path)
        read_excel = partial(pd.read_excel, workbook_path, index_col=0, engine="openpyxl")
        peers = {"pandas with openpyxl": measure_seconds(read_excel, 1)}
        print_row(
            f"read_species, .xlsx, {size}", measure_seconds(partial(ol.read_species, workbook_path), 3), peers
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary_directory:
        time_readers(Path(temporary_directory))
