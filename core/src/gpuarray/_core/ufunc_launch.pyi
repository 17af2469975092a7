from typing import final

class Launcher:
    @property
    def nin(self) -> int:
        """The number of inputs."""
    @property
    def nout(self) -> int:
        """The number of outputs."""

@final
class Loop: ...

@final
class Options: ...
