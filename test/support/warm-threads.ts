// Runs before a test file. A check then plays on threads that earlier checks have warmed.
import { keepSpareThreads } from "../../src/lab/threads/spare-threads.js";

keepSpareThreads(2);
