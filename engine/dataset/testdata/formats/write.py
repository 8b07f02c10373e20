"""Writes one made-up table in every format, with the tools that people use."""
import numpy as np
import pandas as pd
import pyarrow as pa

random, n = np.random.default_rng(0), 60
table = pd.DataFrame({
    "at": pd.Timestamp("2021-03-04") + pd.to_timedelta(np.sort(random.integers(0, 10**8, n)), unit="s"),
    "size": random.normal(size=n).round(3),
    "user_id": random.permutation(n) * 7,
    "shop": random.choice(["a b", "c,d", 'e"f', "ü", None], n),
    "open": random.random(n) > 0.5,
    "sales": random.normal(size=n).round(2),
})
table.loc[::7, "size"] = np.nan

for packing in ["", ".gz", ".bz2", ".xz", ".zip"]:
    table.to_csv("table.csv" + packing, index=False)
with pa.CompressedOutputStream("table.csv.zst", "zstd") as out:
    out.write(open("table.csv", "rb").read())
table.to_json("table.jsonl", orient="records", lines=True, date_format="iso")
table.to_excel("table.xlsx", startrow=2, startcol=1)
table.set_index(random.permutation(n)).to_parquet("table-index.parquet")
table.to_parquet("table-pages.parquet", compression="zstd", use_dictionary=False, data_page_version="2.0",
                 row_group_size=35, data_page_size=1, write_batch_size=16)
table.to_parquet("table-spark.parquet", compression="gzip", use_deprecated_int96_timestamps=True)
