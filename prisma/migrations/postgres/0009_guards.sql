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

ALTER TABLE "Blob" ADD COLUMN "arrivedAt" TIMESTAMP(3);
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

ALTER TABLE "Run" ADD COLUMN "workerSeenAt" TIMESTAMP(3);

CREATE TABLE "Receipt" (
  "id" TEXT NOT NULL PRIMARY KEY,
  "answer" TEXT,
  "expiresAt" TIMESTAMP(3) NOT NULL
);
CREATE INDEX "Receipt_expiresAt_idx" ON "Receipt" ("expiresAt");
