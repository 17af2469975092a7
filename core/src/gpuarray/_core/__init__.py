"""The array core: `ndarray`, dispatch and iteration plans."""
