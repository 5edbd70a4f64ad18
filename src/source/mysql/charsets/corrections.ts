export const CORRECTIONS: Readonly<Record<string, string>> = {
  latin1: '81=81 8d=8d 8f-90=8f 9d=9d',
};
