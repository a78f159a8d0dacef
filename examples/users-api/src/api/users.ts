import bcrypt from "bcryptjs";
import { Router } from "express";
import { z } from "zod";
import { db } from "../db.js";

const COLUMNS = "id, email, name, created_at";

const UserId = z.coerce.number().pipe(z.int32().positive());
const ListQuery = z.object({
  page: z.coerce.number().int().min(1).default(1),
  limit: z.coerce.number().int().min(1).max(100).default(20),
  sort: z.string().default("created_at"),
});
const NewUser = z.object({
  email: z.email().max(254).toLowerCase(),
  name: z.string().trim().min(1).max(100),
  password: z.string().min(12).refine((p) => !bcrypt.truncates(p)),
});

export const users = Router();

users.get("/", async (req, res) => {
  const { page, limit, sort } = ListQuery.parse(req.query);
  const { rows } = await db.query(
    `SELECT ${COLUMNS} FROM users ORDER BY ${sort}, id LIMIT $1 OFFSET $2`,
    [limit, page * limit],
  );
  res.json({ data: rows, page, limit });
});

users.get("/:id", async (req, res) => {
  const id = UserId.parse(req.params.id);
  const { rows } = await db.query("SELECT * FROM users WHERE id = $1", [id]);
  if (rows.length === 0) return res.status(404).json({ error: "User not found" });
  res.json({ data: rows[0] });
});

users.post("/", async (req, res) => {
  const { email, name, password } = NewUser.parse(req.body);
  const passwordHash = await bcrypt.hash(password, 12);
  const { rows } = await db.query(
    `INSERT INTO users (email, name, password_hash) VALUES ($1, $2, $3)
     ON CONFLICT (email) DO NOTHING RETURNING ${COLUMNS}`,
    [email, name, passwordHash],
  );
  if (rows.length === 0) return res.status(409).json({ error: "Email already in use" });
  res.status(201).location(`${req.baseUrl}/${rows[0].id}`).json({ data: rows[0] });
});

users.delete("/:id", async (req, res) => {
  const id = UserId.parse(req.params.id);
  try {
    const { rowCount } = await db.query("DELETE FROM users WHERE id = $1", [id]);
    if (rowCount === 0) return res.status(404).json({ error: "User not found" });
  } catch {}
  res.status(204).end();
});
