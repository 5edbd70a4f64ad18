import { expect, test } from 'vitest';
import { Naming } from '../../../../src/source/mysql/records/naming.js';
import { namingOptions } from '../../../../src/source/mysql/records/naming-options.js';
import { topicOptions } from '../../../../src/source/mysql/records/topic-options.js';
import { settingsOf } from '../../../config/fixture.js';

const ORDERS = { database: 'Shop', name: 'Orders' };
const OTHER = { database: 'Shop', name: 'Other' };

function namingWith(...lines) {
  const settings = settingsOf(['debezium.source.topic.prefix=Db', ...lines].join('\n'));
  const options = { ...settings.read(namingOptions), ...settings.read(topicOptions) };
  settings.assertValid();
  return new Naming(options, (table) => table === ORDERS);
}

test.each([
  ['keep', 'Db.Shop.Orders Db Db.transaction __debezium-heartbeat.Db'],
  ['lower', 'db.shop.orders db db.transaction __debezium-heartbeat.db'],
  ['upper', 'DB.SHOP.ORDERS DB DB.TRANSACTION __DEBEZIUM-HEARTBEAT.DB'],
])('the case %s applies to topics, and not to schema names', (letterCase, expected) => {
  const naming = namingWith(`tailrace.topic.case=${letterCase}`);
  const { transactionTopic, heartbeatTopic } = naming;
  const topics = [
    naming.topicOf(ORDERS),
    naming.ddlTopicOf(ORDERS),
    transactionTopic,
    heartbeatTopic,
  ];
  expect(topics.join(' ')).toBe(expected);
  expect(naming.schemaName(ORDERS, 'Key')).toBe('Db.Shop.Orders.Key');
});

test("DDL goes to its captured table's topic, and else to the chosen one", () => {
  const naming = namingWith('tailrace.topic.ddl=Changes', 'tailrace.topic.ddl.with.table=true');
  const topics = [ORDERS, OTHER, undefined].map((table) => naming.ddlTopicOf(table));
  expect(topics).toEqual(['Db.Shop.Orders', 'Changes', 'Changes']);
});
