"""One small dataset, worked by hand, in each format."""

BIG = "1234567890123456789"

NODES = f"id,time,friends,followers\n22,60,3,4\n11,0,5,10\n{BIG},413035,0,1\n44,60,2,2\n"
EDGES = f"22 11\n{BIG} 22\n11 {BIG}\n44 22\n"
WICO = {
    "5g_corona_conspiracy/1/nodes.csv": NODES,
    "5g_corona_conspiracy/1/edges.txt": EDGES,
    "non_conspiracy/1/nodes.csv": "id,time,friends,followers\n11,5,5,10\n55,0,1,1\n",
    "non_conspiracy/1/edges.txt": "11 55\n",
    "test_graphs/7/nodes.csv": "id,time,friends,followers\n66,0,1,1\n",
    "test_graphs/7/edges.txt": "",
}
TABLES = {
    "nodes.csv": "cascade,account,time,friends,followers\n"
    f"a,22,60,8,16\na,11,0,32,1024\na,{BIG},413035,1,2\na,44,60,4,4\n"
    "b,11,5,32,1024\nb,55,0,2,2\nc,66,0,2,2\n",
    "edges.csv": f"cascade,follower,followed\na,22,11\na,{BIG},22\na,11,{BIG}\na,44,22\nb,11,55\n",
    "labels.csv": "cascade,label\na,5g_corona_conspiracy\nb,non_conspiracy\n",
}
TREE = """['11', '500', '-1.0']->['42', '500', '1.0']
['ROOT', 'ROOT', '0.0']->['11', '500', '-1.0']
['11', '500', '-1.0']->['42', '500', '1.0']
['42', '500', '1.0']->['42', '500', '1.0']
['42', '500', '1.0']->['43', '500', '0.5']
['11', '500', '-1.0']->['43', '500', '0.5']
['42', '500', '1.0']->['11', '501', '2.0']
"""
TWITTER = {
    "label.txt": "true:499\nfalse:600\n",
    "tree/499.txt": TREE,
    "tree/600.txt": "['ROOT', 'ROOT', '0.0']->['12', '600', '0.0']\n",
}
POSTS = f"""post,parent,time,account,cascade,label,friends,followers
{BIG},,1584500000,josé,a,vérifié,8,16
2,{BIG},1584500060,ana,a,vérifié,1,2
3,2,1584543690,josé,a,vérifié,8,16
4,,1584600000,ana,b,faux,1,2
5,4,1584600001,ben,b,faux,,3000
6,,1584700000,cid,c,,0,0
"""
