/** Runs a command-line tool. However it ends, exiting stops its servers and removes its files. */
export async function runScript(
  main: () => Promise<void>,
  { interruptedExitCode = 130 } = {},
): Promise<never> {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(signal, () => process.exit(interruptedExitCode));
  }
  // The reader of a pipe has gone.
  process.stdout.on('error', () => process.exit(interruptedExitCode));
  try {
    await main();
    process.exit(0);
  } catch (error) {
    console.error((error as Error).message);
    process.exit(1);
  }
}
