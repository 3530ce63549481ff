module sort = {}
