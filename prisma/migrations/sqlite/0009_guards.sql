CREATE TABLE "InheritedPath" (
  "projectId" TEXT NOT NULL,
  "stream" TEXT NOT NULL,
  "path" TEXT NOT NULL,
  "seq" INTEGER NOT NULL,
  PRIMARY KEY ("projectId", "stream", "path")
);
CREATE INDEX "InheritedPath_path" ON "InheritedPath" ("projectId", "path", "seq");
-- Fills it.
UPDATE "Project" SET "staleRecords" = true;

ALTER TABLE "Blob" ADD COLUMN "arrivedAt" DATETIME;
ALTER TABLE "Project" ADD COLUMN "guards" TEXT NOT NULL DEFAULT '[]';
ALTER TABLE "Membership" ADD COLUMN "tellers" TEXT NOT NULL DEFAULT '[]';

ALTER TABLE "User" ADD COLUMN "pushTopics" TEXT;
ALTER TABLE "NotificationTarget" ADD COLUMN "userId" TEXT REFERENCES "User" ("id") ON DELETE CASCADE;
ALTER TABLE "NotificationTarget" ADD COLUMN "sessionHash" TEXT;
CREATE INDEX "NotificationTarget_userId_idx" ON "NotificationTarget" ("userId");

CREATE TABLE "KeyPair" (
  "purpose" TEXT NOT NULL PRIMARY KEY,
  "publicKey" TEXT NOT NULL,
  "privateKey" TEXT NOT NULL
);

UPDATE "Reminder" SET "stage" = NULL;

ALTER TABLE "Run" ADD COLUMN "workerSeenAt" DATETIME;

-- With secure-delete, FTS5 loses the later rows of a term that one statement has both taken from a
-- row and given back to it. Writing the deletion out first avoids that, and the rebuild mends it.
DROP TRIGGER "SearchEntry_update";
CREATE TRIGGER "SearchEntry_update" AFTER UPDATE ON "SearchEntry" WHEN old."terms" <> new."terms" BEGIN
  INSERT INTO "SearchIndex" ("SearchIndex", "rowid", "terms") VALUES ('delete', old."id", old."terms");
  INSERT INTO "SearchIndex" ("SearchIndex") VALUES ('flush');
  INSERT INTO "SearchIndex" ("rowid", "terms") VALUES (new."id", new."terms");
END;
INSERT INTO "SearchIndex" ("SearchIndex") VALUES ('rebuild');

CREATE TABLE "Receipt" (
  "id" TEXT NOT NULL PRIMARY KEY,
  "answer" TEXT,
  "expiresAt" DATETIME NOT NULL
);
CREATE INDEX "Receipt_expiresAt_idx" ON "Receipt" ("expiresAt");
