/** Awaits `done`, and calls `onSilence` whenever `progress` has stood still for `ms`. */
export async function watchingSilence(
  done: Promise<void>,
  ms: number,
  progress: () => number,
  onSilence: () => void,
): Promise<void> {
  let seen = progress();
  const watchdog = setInterval(() => {
    if (progress() === seen) onSilence();
    seen = progress();
  }, ms);
  try {
    await done;
  } finally {
    clearInterval(watchdog);
  }
}
