"""Arrays of samples from NumPy, and files of them through PyArrow."""

import numpy as np
import pyarrow
import pyarrow.csv
import pyarrow.parquet

from benchmarks.peers.blocks import fill, pool


def uniform(n):
    y = np.empty(n)
    fill([y], lambda rng, piece: rng.random(out=piece))
    return {"y": y}


def three(n):
    def draw(rng, a, b, y):
        rng.standard_normal(out=a)
        a += 10
        np.multiply(a, rng.standard_gamma(2.5, out=b), out=y)

    arrays = np.empty((3, n))
    fill(arrays, draw)
    return dict(zip("aby", arrays, strict=True))


def write(path, n):
    table = pyarrow.table(three(n))
    if path.endswith(".parquet"):
        options = {"use_dictionary": False, "compression": "none", "write_statistics": False}
        pyarrow.parquet.write_table(table, path, **options)
        return

    def encode(start):
        text = pyarrow.BufferOutputStream()
        options = pyarrow.csv.WriteOptions(include_header=start == 0, batch_size=2**14)
        pyarrow.csv.write_csv(table.slice(start, 2**16), text, options)
        return text.getvalue()

    with open(path, "wb") as file:
        file.writelines(pool.map(encode, range(0, n, 2**16)))


def read(path):
    reader = pyarrow.parquet.read_table if path.endswith(".parquet") else pyarrow.csv.read_csv
    return reader(path)["y"].to_numpy()
