from typing import final

from gpuarray._core.fusion.window import Window

@final
class Scheduler(Window): ...
