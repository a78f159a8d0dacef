import type { RequestHandler } from "express";
import jwt, { type JwtPayload } from "jsonwebtoken";

const secret = process.env.JWT_SECRET ?? "";
if (!secret) throw new Error("JWT_SECRET must be set");

function readClaims(header = ""): JwtPayload | undefined {
  const [scheme, token] = header.split(" ");
  if (scheme.toLowerCase() !== "bearer" || !token) return undefined;
  try {
    const claims = jwt.verify(token, secret, { algorithms: ["HS256"], maxAge: "1h" });
    return typeof claims === "string" ? undefined : claims;
  } catch {
    return undefined;
  }
}

export const authorize: RequestHandler = (req, res, next) => {
  const claims = readClaims(req.headers.authorization);
  if (!claims) {
    res.status(401).set("WWW-Authenticate", "Bearer").json({ error: "Sign-in required" });
    return;
  }
  if (req.method === "DELETE" && claims.role !== "admin") {
    res.status(403).json({ error: "Administrator role required" });
    return;
  }
  next();
};
