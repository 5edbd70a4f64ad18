// Loaded into the gateway. Resident memory hides a slow leak; what survives a collection does not.
process.on('SIGUSR2', () => {
  // Buffers are released after the collection that finds them dead.
  gc!();
  gc!();
  const { heapUsed, external } = process.memoryUsage();
  console.log(heapUsed + external);
});
