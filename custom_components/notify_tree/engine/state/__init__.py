"""What the engine keeps in memory: cases, holds, kept values and timers."""
