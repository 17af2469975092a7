"""What the running test has been seen to do."""

from dataclasses import dataclass, field


@dataclass
class Evidence:
    file: str = ""
    test: str = ""
    """The test's id. It is empty during collection."""
    used_gpuarray: bool = False
    borrowed: str = ""
    """The name of NumPy's function at which the test was stopped."""
    mentioned: list[str] = field(default_factory=list)
    """NumPy's array classes that it named, which it may pass to us without calling them."""
    refused_dtype: str = ""
    waived: str = ""
    """The first check that did not hold because of a documented difference, and was let through."""

    def begin(self, file, test=""):
        self.__init__(file, test)

    def waive(self, reason):
        self.waived = self.waived or reason


SEEN = Evidence()
