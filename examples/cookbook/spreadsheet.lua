-- How do I get each region's statistics on each process into a spreadsheet?

io.write(trace:visits():by("region", "process"):stats("duration"):csv())
