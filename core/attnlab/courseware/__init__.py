"""Lessons as the files that a course's other tools open: quizzes and slides."""
