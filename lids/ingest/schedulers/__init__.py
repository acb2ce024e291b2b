"""Run tasks here, in local processes or on Spark. A scheduler only decides where."""

from .base import InProcess, Scheduler, Task, WorkerLostError

__all__ = ["InProcess", "Scheduler", "Task", "WorkerLostError"]
