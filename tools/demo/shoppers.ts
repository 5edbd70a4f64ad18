import { setTimeout as sleep } from 'node:timers/promises';
import type { MysqlServer } from '../servers/mysql.js';

const PAUSE_MS = 1500;

const PLACE = `BEGIN;
  SET @product = (SELECT id FROM products ORDER BY RAND() LIMIT 1);
  INSERT INTO orders (customer_id, product_id, total)
    SELECT c.id, p.id, p.price FROM customers c, products p
    WHERE p.id = @product ORDER BY RAND() LIMIT 1;
  UPDATE products SET stock = IF(stock > 0, stock - 1, 500) WHERE id = @product;
  COMMIT`;
const PAY = "UPDATE orders SET status = 'paid' WHERE status = 'new' ORDER BY id LIMIT 1";
const SHIP = "UPDATE orders SET status = 'shipped' WHERE status = 'paid' ORDER BY id LIMIT 1";
const CANCEL = "DELETE FROM orders WHERE status = 'new' ORDER BY id LIMIT 1";

/** Writes to the shop for ever. Someone may alter its tables meanwhile, so failures are only told. */
export async function keepShopping(
  mysql: MysqlServer,
  onFailure: (message: string) => void,
): Promise<never> {
  const told = new Set<string>();
  for (;;) {
    for (const statement of [PLACE, CANCEL, PLACE, PAY, SHIP]) {
      await sleep(PAUSE_MS);
      await mysql.sql(statement, 'shop').catch(({ message }: Error) => {
        if (!told.has(message)) onFailure(message);
        told.add(message);
      });
    }
  }
}
