"""datatrove's side of copies.py: its MinHash stages and its n-gram filter, at their defaults.

It prints the ids of the rows that they drop. It needs no whyfor.
"""

import json
import sys
from pathlib import Path

import numpy as np
from datatrove.data import Document
from datatrove.pipeline.decont import NGramsDecontConfig, NGramsDecontFilter, NGramsDecontIndexer
from datatrove.pipeline.dedup import minhash
from loguru import logger


def main():
    logger.remove()
    data, against, work = sys.argv[1:]
    rows, benchmark = (list(map(json.loads, Path(p).open())) for p in (data, against))  # noqa: SIM115
    documents = [Document(f"{row['question']}\n{row['solution']}", row["id"]) for row in rows]

    config = minhash.MinhashConfig()
    minhash.MinhashDedupSignature(f"{work}/signatures").run(documents)
    for bucket in range(config.num_buckets):
        stage = minhash.MinhashDedupBuckets(f"{work}/signatures", f"{work}/buckets")
        stage.run(None, bucket, config.num_buckets)
    minhash.MinhashDedupCluster(f"{work}/buckets", f"{work}/remove").run(None)
    kept = {document.id for document in minhash.MinhashDedupFilter(f"{work}/remove").run(documents)}

    # Questions against questions, as whyfor compares them.
    grams = NGramsDecontConfig(find_query_ngrams=True)
    indexer = NGramsDecontIndexer(f"{work}/index", config=grams)
    hashes = {each for row in benchmark for each in indexer.compute_hashes("", row["question"])}
    Path(work, "index").mkdir(exist_ok=True)
    np.array(list(hashes), grams.hash_config.np_descr).tofile(f"{work}/index/test.index.hashes")
    asked = [Document(row["question"], row["id"]) for row in rows]
    kept &= {document.id for document in NGramsDecontFilter(f"{work}/index", grams).run(asked)}
    print(json.dumps([row["id"] for row in rows if row["id"] not in kept]))


if __name__ == "__main__":
    main()
