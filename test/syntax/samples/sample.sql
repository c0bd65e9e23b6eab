-- create table hidden (id int);
CREATE TABLE IF NOT EXISTS shop.orders (
  id bigint PRIMARY KEY,
  "Total" numeric(10, 2) DEFAULT 'it''s; none'
);
create unique index orders_id on orders (id);
create or replace view [Open Orders] as select 1;

CREATE FUNCTION total_of(order_id int, tax int) RETURNS int AS $$
BEGIN
  RETURN 1;
END;
$$ LANGUAGE plpgsql;
CREATE TYPE state AS ENUM ('open');
