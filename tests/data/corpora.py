"""Small made-up corpora in the published layouts, as file contents by name."""

import io
import json
import pickle
import time

import numpy as np
from scipy import sparse

START = 1_500_000_000


def tweet_id(seconds, serial=0):
    return ((START + seconds) * 1000 - 1_288_834_974_657 << 22) + serial


def tweet(seconds, parent, account):
    return json.dumps(
        {
            "id": tweet_id(seconds),
            "in_reply_to_status_id": None if parent is None else tweet_id(parent),
            "created_at": time.strftime("%a %b %d %X +0000 %Y", time.gmtime(START + seconds)),
            "text": "cut in half \ud83d",
            "user": {"id": account, "followers_count": 10 * account, "friends_count": account}
            | {"verified": account == 1},
        }
    )


def pheme(release=9):
    event, source = {5: ("", "source-tweet"), 9: ("-all-rnr-threads", "source-tweets")}[release]
    first, second = f"all/flood{event}/rumours/1", f"all/fire{event}/non-rumours/2"
    files = {
        f"{first}/{source}/1.json": tweet(0, -500, 1),
        f"{first}/reactions/1.json": tweet(0, -500, 1),
        f"{first}/reactions/2.json": tweet(10, 0, 2),
        f"{first}/reactions/3.json": tweet(30, 10, 1),
        f"{first}/reactions/4.json": tweet(40, None, 3),
        f"{first}/reactions/5.json": tweet(50, 45, 4),
        f"{first}/reactions/._5.json": b"\x00\x05\x16\x07\xff",
        f"{second}/{source}/2.json": tweet(900, None, 5),
    }
    if release == 9:
        files[f"{first}/structure.json"] = "{}"
        files[f"{first}/annotation.json"] = '{"misinformation": "1", "true": 0}'
        files[f"{second}/annotation.json"] = '{"is_rumour": "nonrumour"}'
    return files


def npy(values):
    file = io.BytesIO()
    np.save(file, np.array(values))
    return file.getvalue()


def npz(rows):
    file = io.BytesIO()
    sparse.save_npz(file, sparse.csr_matrix(rows))
    return file.getvalue()


def upfd(prefix="pol"):
    files = {
        "raw/A.txt": "0, 1\n1, 2\n0, 3\n4, 5\n",
        "raw/node_graph_id.npy": npy([0, 0, 0, 0, 1, 1]),
        "raw/graph_labels.npy": npy([0.0, 1.0]),
        "raw/train_idx.npy": npy([1]),
        "raw/val_idx.npy": npy([]),
        "raw/test_idx.npy": npy([0]),
        "raw/new_profile_feature.npz": npz([[node, 0.5] for node in range(6)]),
        "raw/new_bert_feature.npz": npz(np.eye(6)),
    }
    times = ["", START, START + 5, START + 60, "", START + 99]
    accounts = ["news-a", "7", "8", "7", "news-b", "8"]
    authors_files = {
        f"raw/{prefix}_id_time_mapping.pkl": pickle.dumps(dict(enumerate(times))),
        f"raw/{prefix}_id_twitter_mapping.pkl": pickle.dumps(dict(enumerate(accounts))),
        f"raw/{prefix}_news_list.txt": "news-a\nnews-b\n",
    }
    return files | (authors_files if prefix else {})


def fakenewsnet(late=7 * 3600, post_id=tweet_id, site="politifact"):
    def post(kind, seconds, account, *children, **more):
        stored = START + seconds + (late if kind == 3 else 0)
        node = {"id": seconds, "tweet_id": post_id(seconds), "time": stored, "type": kind}
        return node | {"user": account, **more} | ({"children": children} if children else {})

    def article(name, *children):
        node = {"id": 1, "tweet_id": name, "time": None, "type": 1, "user": 99}
        return json.dumps(node | {"children": children})

    retweets = post(3, 20, 8, post(3, 25, 7), bot_score=0.25)
    story = post(2, 10, 7, retweets, post(4, 70, 9, sentiment=-0.5), bot_score=None)
    return {
        f"nx/{site}_fake/a.json": article("a", story),
        f"nx/{site}_fake/b.json": article("b", post(2, 500, 7)),
        f"nx/{site}_real/b.json": article("b", post(2, 500, 7)),
    }


def weibo():
    def reposts(*rows):
        fields = "mid", "parent", "uid", "date"
        return json.dumps([dict(zip(fields, row, strict=True)) for row in rows], ensure_ascii=False)

    user = {"followers": 5, "friends": 6, "messages": 7, "verified": True}
    return {
        "CED/original-microblog/1_zA_11.json": json.dumps(
            {"time": "Thu Dec 31 23:00:00 +0800 2015", "user": "empty"}
        ),
        "CED/rumor-repost/1_zA_11.json": reposts(
            ("zC", "zB", "11", "01月01日 00:30"),
            ("zB", "", "ana", "2015-12-31 23:00:09"),
            ("zB", "", "ana", "2015-12-31 23:00:09"),
        ),
        "CED/original-microblog/2_yA_12.json": json.dumps({"time": 1_356_969_600, "user": user}),
        "CED/non-rumor-repost/2_yA_12.json": reposts(("yB", "", 13, "2013-01-01 00:01:00")),
    }
