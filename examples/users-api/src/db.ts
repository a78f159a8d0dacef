import pg from "pg";

export const db = new pg.Pool({
  connectionString: process.env.DATABASE_URL,
  connectionTimeoutMillis: 5_000,
  statement_timeout: 10_000,
});

db.on("error", (error) => console.error("Idle database connection failed", error));
