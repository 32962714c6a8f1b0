-- A synthetic bike shop, for the graph tutorial.
CREATE TABLE maker (id INTEGER PRIMARY KEY, name TEXT, city TEXT);
CREATE TABLE part (
  id INTEGER PRIMARY KEY, name TEXT, material TEXT, price REAL, maker_id INTEGER REFERENCES maker
);
CREATE TABLE bike (id INTEGER PRIMARY KEY, name TEXT, colour TEXT, launch_year INTEGER);
CREATE TABLE bike_part (bike_id INTEGER REFERENCES bike, part_id INTEGER REFERENCES part);

INSERT INTO maker VALUES
  (1, 'Anvil Works', 'Sheffield'), (2, 'Featherline', 'Turin'), (3, 'Northgear', 'Oslo'),
  (4, 'Voltwheel', 'Delft');
INSERT INTO part VALUES
  (1, 'rigid fork', 'steel', 60, 1), (2, 'aero fork', 'carbon', 240, 2),
  (3, 'air fork', 'aluminium', 310, 3), (4, 'disc brake', 'steel', 85, 3),
  (5, 'rim brake', 'aluminium', 30, 3), (6, 'rear rack', 'steel', 45, 1),
  (7, 'hub motor', 'copper', 520, 4), (8, 'cargo box', 'plywood', 150, NULL);
INSERT INTO bike VALUES
  (1, 'Heron Tourer', 'green', 2019), (2, 'Swift Racer', 'red', 2022),
  (3, 'Badger Trail', 'orange', 2021), (4, 'Ox Cargo', 'green', 2023);
INSERT INTO bike_part VALUES
  (1, 1), (1, 4), (1, 6), (2, 2), (2, 5), (3, 3), (3, 4), (4, 1), (4, 4), (4, 7), (4, 8);
