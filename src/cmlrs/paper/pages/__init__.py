"""The paper's own pages, on the building blocks of `cmlrs.report`."""
