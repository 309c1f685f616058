from fakecp.registry.handlers.authorization import subjectaccessreviews

HANDLER = subjectaccessreviews.AccessReviews
