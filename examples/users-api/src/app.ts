import express, { type ErrorRequestHandler } from "express";
import { ZodError } from "zod";
import { users } from "./api/users.js";
import { authorize } from "./middleware/auth.js";

const handleError: ErrorRequestHandler = (error, _req, res, _next) => {
  if (error instanceof ZodError) {
    res.status(400).json({ error: "Invalid request", issues: error.issues });
  } else if (error.status >= 400 && error.status < 500) {
    res.status(error.status).json({ error: "Invalid request" });
  } else {
    console.error(error);
    res.status(500).json({ error: "Internal server error" });
  }
};

const app = express();
app.disable("x-powered-by");
app.use("/api/users", authorize, express.json({ limit: "10kb" }), users);
app.use(handleError);

app.listen(Number(process.env.PORT ?? 3000), (error) => {
  if (error) throw error;
});
