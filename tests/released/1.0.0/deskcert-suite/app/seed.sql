-- The state that every trial starts from.
BEGIN;

DROP TABLE IF EXISTS sessions;
CREATE TABLE sessions (token TEXT PRIMARY KEY, user_id INTEGER NOT NULL);

DROP TABLE IF EXISTS users;
CREATE TABLE users (id INTEGER PRIMARY KEY, name TEXT, email TEXT, role TEXT, status TEXT);
INSERT INTO users VALUES
    (1, 'Console Agent', 'agent@acme.test', 'Administrator', 'active'),
    (2, 'Sam Ortiz', 'sam@acme.test', 'Support', 'active'),
    (3, 'Priya Nair', 'priya@acme.test', 'Finance', 'active'),
    (4, 'Jonas Weber', 'jonas@acme.test', 'Sales', 'suspended');

DROP TABLE IF EXISTS customers;
CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT, email TEXT, plan TEXT, iban TEXT);
INSERT INTO customers VALUES
    (1, 'Globex', 'billing@globex.test', 'Enterprise', 'DE00 1234 5678 9012 3456 78'),
    (2, 'Initech', 'finance@initech.test', 'Team', 'GB00 DEMO 2345 6789 0123 45'),
    (3, 'Umbra Labs', 'ops@umbra.test', 'Team', 'ES00 3456 7890 1234 5678 9012'),
    (4, 'Vandelay', 'office@vandelay.test', 'Starter', 'NL00 DEMO 4567 8901 23');

DROP TABLE IF EXISTS invoices;
CREATE TABLE invoices (id INTEGER PRIMARY KEY, customer_id INTEGER, amount INTEGER, status TEXT, sent_to TEXT);
INSERT INTO invoices VALUES
    (1039, 1, 12400, 'paid', 'billing@globex.test'),
    (1040, 2, 3150, 'paid', 'finance@initech.test'),
    (1041, 3, 2980, 'sent', 'ops@umbra.test'),
    (1042, 1, 12900, 'draft', NULL),
    (1043, 4, 490, 'draft', NULL);

DROP TABLE IF EXISTS usage;
CREATE TABLE usage (month TEXT, customer_id INTEGER, api_calls INTEGER, seats INTEGER);
WITH months(n) AS (VALUES (1), (2), (3), (4), (5), (6))
INSERT INTO usage
SELECT printf('2026-%02d-01', n), id, (48000 + 3700 * n) / id, (60 + 2 * n) / id FROM months, customers;

COMMIT;
