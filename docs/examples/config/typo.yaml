replicsa: 3
