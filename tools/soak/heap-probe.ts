// Loaded into the gateway. Resident memory hides a slow leak; what survives a collection does not.
import { getHeapSpaceStatistics } from 'node:v8';

process.on('SIGUSR2', () => {
  const young = getHeapSpaceStatistics().find(({ space_name }) => space_name === 'new_space')!;
  // Buffers are released after the collection that finds them dead.
  gc!();
  gc!();
  const { heapUsed, external } = process.memoryUsage();
  console.log(`${heapUsed + external} ${young.physical_space_size}`);
});
