CREATE TABLE "DeviceCode" (
  "secretHash" TEXT NOT NULL PRIMARY KEY,
  "userCodeHash" TEXT NOT NULL,
  "salt" TEXT NOT NULL,
  "project" TEXT,
  "machine" TEXT NOT NULL,
  "folder" TEXT NOT NULL,
  "address" TEXT NOT NULL,
  "answer" TEXT,
  "userId" TEXT REFERENCES "User" ("id") ON DELETE CASCADE,
  "createdAt" DATETIME NOT NULL,
  "polledAt" DATETIME,
  "expiresAt" DATETIME NOT NULL
);
CREATE UNIQUE INDEX "DeviceCode_userCodeHash_key" ON "DeviceCode" ("userCodeHash");

ALTER TABLE "AgentToken" ADD COLUMN "agents" TEXT NOT NULL DEFAULT '[]';
ALTER TABLE "Membership" ADD COLUMN "showsChecklist" BOOLEAN NOT NULL DEFAULT false;

CREATE TABLE "Deletion" (
  "id" TEXT NOT NULL PRIMARY KEY,
  "kind" TEXT NOT NULL,
  "slug" TEXT,
  "at" DATETIME NOT NULL,
  "traces" TEXT NOT NULL,
  "sweepAt" DATETIME
);

CREATE TABLE "EndedCredential" (
  "secretHash" TEXT NOT NULL PRIMARY KEY,
  "deletionId" TEXT NOT NULL REFERENCES "Deletion" ("id") ON DELETE CASCADE
);
