db: {prot: 5433}
