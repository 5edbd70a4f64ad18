import { beforeAll, expect, test } from 'vitest';
import { startGateway } from '../../tools/gateway.js';
import { CASES } from '../../tools/transforms/cases.js';
import { readRecording } from '../../tools/transforms/recording.js';
import { runCases } from '../../tools/transforms/scenario.js';

const recorded = readRecording();
let output;

beforeAll(async () => {
  output = await runCases((properties) => startGateway({ properties }));
});

test.each(Object.keys(CASES))('%s gives the records that Debezium gives', (name) => {
  expect(recorded[name].length).toBeGreaterThan(0);
  expect(output[name]).toEqual(recorded[name]);
  expect(JSON.stringify(output[name]), 'the order of members').toBe(JSON.stringify(recorded[name]));
});
