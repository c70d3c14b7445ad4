// A preload for tests that read only the saved profile. The report at exit often costs more than the run itself, and
// the profiler does not make it where it finds no memory to spare.
process.constrainedMemory = () => 1;
