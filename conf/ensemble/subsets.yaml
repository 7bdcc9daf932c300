method: subsets
